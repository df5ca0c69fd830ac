-- Why many delivered rows make few versions. A row is stored only if its hashdiff, the hash of its
-- payload, differs from that of the key's version before it.
with

delivered as (
    select
        stage.customer_no,
        stage.load_date,
        stage.name,
        stage.segment,
        stage.city,
        stage.credit_limit,
        -- The version in force after a delivery has that delivery's hashdiff.
        left(lower(hex(versions.hashdiff)), 8) as hashdiff,
        versions.load_date = stage.load_date as was_stored
    from stg_erp_customers as stage
    inner join sat_customer_history as versions
        on versions.customer_hk = stage.customer_hk
        and stage.load_date >= versions.valid_from
        and stage.load_date < versions.valid_to
),

compared as (
    select *, lag(hashdiff) over (partition by customer_no order by load_date) as hashdiff_before
    from delivered
)

select
    customer_no,
    cast(load_date as date) as delivered_on,
    name,
    segment,
    city,
    credit_limit,
    hashdiff_before,
    hashdiff,
    case
        when hashdiff_before is null then 'new key'
        when hashdiff <> hashdiff_before then 'changed'
        else 'same'
    end as decision,
    was_stored
from compared
order by customer_no, load_date
