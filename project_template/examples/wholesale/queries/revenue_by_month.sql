-- Revenue by month and segment. Each order line meets the version of its customer that held on the
-- day of the order, so a café that becomes a hotel leaves its earlier revenue with the cafés.
select
    days.year,
    days.month,
    buyers.segment,
    sum(lines.revenue) as revenue
from fact_revenue as lines
inner join dim_buyer as buyers on buyers.buyer_sk = lines.buyer_sk
inner join dim_date as days on days.date_sk = lines.date_sk
group by days.year, days.month, buyers.segment
order by days.year, days.month, buyers.segment
