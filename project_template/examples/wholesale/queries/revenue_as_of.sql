-- Revenue by segment, as it was known on a given day. The fact and the dimension have rows for each
-- day's snapshot, so one equality picks the day: later orders, cancellations and moves do not show.
select
    cast(sales.snapshot_date as date) as known_on,
    customers.segment,
    count(distinct sales.order_hk) as orders,
    sum(sales.revenue) as revenue
from fact_sales as sales
inner join dim_customer as customers
    on customers.customer_hk = sales.customer_hk
    and customers.snapshot_date = sales.snapshot_date
where cast(sales.snapshot_date as date) in (date '2026-03-31', date '2026-05-05')
group by sales.snapshot_date, customers.segment
order by known_on, customers.segment
